# Tries Segment Anything, which was trained on masks, on a few drafts of each class. Its
# checkpoint tells the `sam` refiner which classes to work on.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

run_dir = "work_dirs/dino"
takes_tiles = True
train_output = "sam"

model = dict(
    type="SamTrial",
    least_fit=0.6,
    most_contrast=1.4,
    has_background=True,
    refiners=dict(
        crf=dict(
            type="DenseCrfRefiner",
            max_side=256,
            sharpness=5,
            crf=dict(
                steps=5,
                gaussian_xy=1,
                gaussian_weight=1,
                bilateral_xy=24,
                bilateral_rgb=8,
                smooth=True,
                keep=0.1,
            ),
        )
    ),
    refiner=dict(
        type="SamRefiner",
        num_classes=21,
        weights=None,
        sam_weights="hf://facebook/sam2.1-hiera-tiny",
        side=512,
        precision="auto",
        points=20,
        inertia=0.2,
        kept=0.4,
    ),
)

train_dataloader = dict(
    batch_size=8,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="TaggedImageDataset",
        inputs=dict(seeds="seeds"),
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadSeeds"),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="TrialLoop", images=12)
optim_wrapper = dict(optimizer=dict(type="SGD", lr=0))  # MMEngine wants one; it takes no step
default_hooks = dict(checkpoint=None)

test_dataloader = test_cfg = test_evaluator = None
