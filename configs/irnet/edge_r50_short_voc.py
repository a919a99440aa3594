_base_ = "edge_r50_paper_voc.py"

run_dir = "work_dirs/short"

# Displacements serve instance masks only, and cost more than the edges.
model = dict(displacement_head=None, backbone=dict(strides=(1, 2, 2, 2)))

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadPseudoMask"),
            dict(type="RandomRatio", between=(0.55, 1.0)),
            dict(type="RandomFlip", prob=0.5),
            dict(type="RandomCanvasCrop", size=256),
            dict(type="PackTaggedInputs"),
        ]
    ),
)
train_cfg = dict(epochs=1, min_iters=100)
optim_wrapper = dict(
    _delete_=True, type="OptimWrapper", optimizer=dict(type="AdamW", lr=5e-3, weight_decay=0.01)
)
