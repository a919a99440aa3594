# From stored seeds to the labels that the edge network trains on. It needs no checkpoint.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

model = dict(
    type="ConfidentLabeller",
    foreground=0.30,
    background=0.05,
    trust=0.7,
    crf=dict(
        steps=10,
        gaussian_xy=3,
        gaussian_weight=3,
        bilateral_xy=50,
        bilateral_rgb=5,
        bilateral_weight=10,
    ),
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
# Much of each mask is 255 on purpose, so an IoU would mislead.
test_evaluator = dict(_delete_=True, metrics=[])

test_output = dict(stage="confident", write="masks")
