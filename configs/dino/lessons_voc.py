# Teaches the decoder what a person corrected. `ipm-wsss run` adds this stage, and names the
# corrections in the data set, whenever there are any.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

run_dir = "work_dirs/dino"
takes_tiles = True
train_output = "lessons"
weights_from = {"model.weights": "decoder"}

model = dict(
    type="Tutor",
    weights=None,
    network=dict(
        type="DetailSegmentor",
        backbone=dict(
            type="StoredFeatures", of=dict(type="DinoV2", depths=(0.25, 0.5, 1)), all_levels=True
        ),
        decode_head=dict(type="DetailHead", num_classes=21),
    ),
    memory=4,
    hint=0.002,
    margin=0.15,
    steps=(100, 3),
)

train_dataloader = dict(
    batch_size=16,
    num_workers=4,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="TaggedImageDataset",
        inputs=dict(features="features", masks="drafts"),
        pipeline=[
            dict(type="LoadPhoto", max_side=256),
            dict(type="LoadFeatures", all_levels=True),
            dict(type="SampleLesson", count=64, corrected_count=1024),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="LessonLoop", corrected=200, tagged=256, untagged=48)
optim_wrapper = dict(optimizer=dict(type="SGD", lr=0))  # MMEngine wants one; it takes no step
default_hooks = dict(checkpoint=None)

test_dataloader = test_cfg = test_evaluator = None
