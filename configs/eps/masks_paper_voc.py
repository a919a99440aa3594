# EPS takes its thresholded seeds as the masks. This needs no checkpoint.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

run_dir = "work_dirs/eps_paper"

model = dict(
    type="RefinerChain",
    order=[],
    refiners=dict(crf=dict(type="DenseCrfRefiner", max_side=512, crf=dict(steps=10))),
)

test_dataloader = dict(
    dataset=dict(
        inputs=dict(seeds="seeds"),
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadSeeds"),
            dict(type="PackTaggedInputs"),
        ],
    )
)

test_output = dict(stage="masks", write="masks")
