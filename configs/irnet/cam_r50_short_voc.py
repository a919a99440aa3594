_base_ = "cam_r50_paper_voc.py"

run_dir = "work_dirs/short"

model = dict(test_cfg=dict(scales=(0.9, 0.45), flip=False, threshold=0.2))

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=640),
            dict(type="RandomLongSide", between=(176, 304)),
            dict(type="RandomFlip", prob=0.5),
            dict(type="RandomCanvasCrop", size=208),
            dict(type="PackTaggedInputs"),
        ]
    ),
)
train_cfg = dict(epochs=2, min_iters=100)
