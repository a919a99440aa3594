_base_ = "deeplabv2_r50_paper_voc.py"

run_dir = "work_dirs/short"

# Output stride 16 and one scale: far less arithmetic, so more images seen in the time.
model = dict(
    backbone=dict(strides=(1, 2, 2, 1), dilations=(1, 1, 1, 2), frozen_stages=2),
    decode_head=dict(dilations=(2, 4, 6, 8), loss_upsampling=4, balance=0.3, init_std=1e-4),
    extra_scales=(),
    test_cfg=dict(mirror=0.75),
)

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=352),
            dict(type="LoadPseudoMask"),
            dict(type="RandomRatio", between=(0.7, 1.05), interpolation="bilinear"),
            dict(type="RandomCanvasCrop", size=209, top_left=True),
            dict(type="RandomFlip", prob=0.5),
            dict(type="PackTaggedInputs"),
        ]
    ),
)
train_cfg = dict(epochs=5.5, min_iters=200, max_iters=None)
optim_wrapper = dict(
    optimizer=dict(lr=1e-3),
    paramwise_cfg=dict(_delete_=True, custom_keys=dict(decode_head=dict(lr_mult=3))),
    clip_grad=dict(max_norm=20),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.1, end=30, by_epoch=False),
    dict(type="PolyLR", power=0.9, by_epoch=False),
]

test_pipeline = [dict(type="LoadPhoto", max_side=384), dict(type="PackTaggedInputs")]
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
