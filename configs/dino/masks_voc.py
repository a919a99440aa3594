# From stored seeds to pseudo-masks. It needs no checkpoint.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

run_dir = "work_dirs/dino"
takes_tiles = True

model = dict(
    type="RefinerChain",
    order=["affinity", "crf"],
    unsure=0,
    refiners=dict(
        affinity=dict(type="FeatureAffinityRefiner", temperature=0.1),
        crf=dict(
            type="DenseCrfRefiner",
            max_side=256,
            sharpness=5,
            crf=dict(steps=5, gaussian_xy=1, gaussian_weight=1, bilateral_xy=24, bilateral_rgb=8),
        ),
    ),
)

test_dataloader = dict(
    dataset=dict(
        inputs=dict(seeds="seeds", features="features"),
        pipeline=[
            dict(type="LoadPhoto", max_side=256),
            dict(type="LoadSeeds"),
            dict(type="PackTaggedInputs"),
        ],
    )
)

test_output = dict(stage="masks", write="masks")
