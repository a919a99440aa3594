# Anything that `ipm-wsss run` takes as DATA and --tags. Heads are resized to its classes.
data_root = "data/VOCdevkit/VOC2012"
tags_file = None
reading = dict(
    image_column=None, tag_columns=None, tag_separator=None, background=None, no_background=False
)
tile = None

imagenet_normalisation = dict(
    mean=[123.675, 116.28, 103.53], std=[58.395, 57.12, 57.375], bgr_to_rgb=True
)

# The training images, one at a time, with their tags.
test_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="TaggedImageDataset",
        pipeline=[dict(type="LoadPhoto", max_side=512), dict(type="PackTaggedInputs")],
    ),
)
test_evaluator = dict(type="ExactIoUMetric")  # on `data_root`/SegmentationClass
test_cfg = dict(type="StageTestLoop", threads=4)
