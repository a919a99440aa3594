# EPS takes its thresholded seeds as the masks. This needs no checkpoint.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

work_dir = "{run_dir}/logs/masks"

model = dict(
    type="RefinerChain",
    order=[],
    refiners=dict(crf=dict(type="DenseCrfRefiner", max_side=512, crf=dict(steps=10))),
)

test_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadSeeds", folder="{run_dir}/seeds"),
            dict(type="PackTaggedInputs"),
        ]
    )
)

custom_hooks = [dict(type="PseudoLabelHook", out_dir="{run_dir}/masks")]
