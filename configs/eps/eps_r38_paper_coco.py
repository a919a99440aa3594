_base_ = "eps_r38_paper_voc.py"

data_root = "data/coco"
run_dir = "work_dirs/eps_paper_coco"

model = dict(train_cfg=dict(blend=0.9))

train_dataloader = dict(
    batch_size=16,
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=448),
            dict(type="LoadSaliency"),
            dict(type="RandomLongSide", between=(256, 448)),
            dict(type="RandomFlip", prob=0.5),
            _base_.colour_jitter,
            dict(type="RandomCanvasCrop", size=321),
            dict(type="PackTaggedInputs"),
        ]
    ),
)
train_cfg = dict(max_iters=256500)
