# AffinityNet, trained on the confident labels. The walk's config tests it.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py", "../_base_/resnet38.py"]

run_dir = "work_dirs/seam_paper"
train_output = "affinity"

model = dict(
    type="AffinityNetwork",
    data_preprocessor=dict(type="mmengine.ImgDataPreprocessor", **_base_.imagenet_normalisation),
    head=dict(type="AffinityHead"),
    radius=5,
)

train_dataloader = dict(
    batch_size=8,
    num_workers=4,
    dataset=dict(
        type="TaggedImageDataset",
        inputs=dict(masks="confident"),
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadPseudoMask"),
            _base_.colour_jitter,
            dict(type="RandomCanvasCrop", size=448, black=True),
            dict(type="RandomFlip", prob=0.5),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="GlobalBatchTrainLoop", epochs=8, max_iters=None)
