# DeepLab-v2 from ImageNet weights, trained on the pseudo-masks and tested on `val`.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py", "../_base_/validation.py"]

train_output = "segmenter"

model = dict(
    type="DeepLabV2",
    precision="auto",
    data_preprocessor=dict(
        type="SegDataPreProcessor", size_divisor=1, **_base_.imagenet_normalisation
    ),
    backbone=dict(
        type="FrozenNormResNet",
        depth=101,
        weights="hf://timm/resnet101.tv_in1k",
        levels=(4,),
        strides=(1, 2, 1, 1),
        dilations=(1, 1, 2, 4),
        ceil_mode=True,
    ),
    decode_head=dict(
        type="DeepLabV2Head", in_channels=2048, num_classes=21, dilations=(6, 12, 18, 24)
    ),
    extra_scales=(0.5, 0.75),
    test_cfg=dict(mode="whole", crf=dict(steps=10)),
)

train_dataloader = dict(
    batch_size=10,
    num_workers=4,
    dataset=dict(
        type="TaggedImageDataset",
        inputs=dict(masks="masks"),
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadPseudoMask"),
            dict(type="RandomRatio", among=(0.5, 0.75, 1.0, 1.25, 1.5), interpolation="bilinear"),
            dict(type="RandomCanvasCrop", size=321, top_left=True),
            dict(type="RandomFlip", prob=0.5),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="GlobalBatchTrainLoop", max_iters=20000, val_interval=None)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=2.5e-4, momentum=0.9, weight_decay=5e-4),
    paramwise_cfg=dict(
        custom_keys={
            "decode_head": dict(lr_mult=10),
            **{f"decode_head.branches.{i}.bias": dict(lr_mult=20, decay_mult=0) for i in range(4)},
        }
    ),
)
param_scheduler = [dict(type="PolyLR", power=0.9, by_epoch=False)]

# MMSegmentation's inference functions, and `ipm-wsss predict`, read this name.
test_pipeline = [dict(type="LoadPhoto", max_side=512), dict(type="PackTaggedInputs")]
test_dataloader = dict(dataset=dict(split="val", pipeline=test_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))

test_output = dict(stage="validation", write="masks")
