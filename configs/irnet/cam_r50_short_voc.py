_base_ = "cam_r50_paper_voc.py"

run_dir = "work_dirs/short"

model = dict(test_cfg=dict(scales=(0.9, 0.45), flip=False, threshold=0.15))

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=640),
            dict(type="RandomLongSide", between=(192, 320)),
            dict(type="RandomFlip", prob=0.5),
            dict(type="RandomCanvasCrop", size=224),
            dict(type="PackTaggedInputs"),
        ]
    ),
)
train_cfg = dict(epochs=1, min_iters=100)
optim_wrapper = dict(
    optimizer=dict(_delete_=True, type="AdamW", lr=5e-5, weight_decay=0.01),
    paramwise_cfg=dict(custom_keys=dict(head=dict(lr_mult=100))),
)
