_base_ = "deeplabv2_r50_paper_voc.py"

run_dir = "work_dirs/short"

# Output stride 16 and one scale: a sixth of the arithmetic, so six times the images seen.
model = dict(
    backbone=dict(strides=(1, 2, 2, 1), dilations=(1, 1, 1, 2), frozen_stages=2),
    decode_head=dict(dilations=(3, 6, 9, 12)),
    extra_scales=(),
)

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=384),
            dict(type="LoadPseudoMask", folder="{run_dir}/masks"),
            dict(type="RandomRatio", between=(0.7, 1.1), interpolation="bilinear"),
            dict(type="RandomCanvasCrop", size=241, top_left=True),
            dict(type="RandomFlip", prob=0.5),
            dict(type="PackTaggedInputs"),
        ]
    ),
)
train_cfg = dict(epochs=4, min_iters=200, max_iters=None)
