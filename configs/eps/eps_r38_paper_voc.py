# The classifier of EPS. Testing it writes the seeds, and needs no saliency.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py", "../_base_/resnet38.py"]

method = "eps"
run_dir = "work_dirs/eps_paper"
train_output = "classifier"
saliency_dir = None  # a folder of saliency maps, in place of the stage `saliency`

model = dict(
    type="EpsClassifier",
    data_preprocessor=dict(type="mmengine.ImgDataPreprocessor", **_base_.imagenet_normalisation),
    head=dict(type="EpsHead", num_classes=21),
    train_cfg=dict(overlap=0.4, blend=0.5, saliency_weight=1, loss_upsampling=1),
    test_cfg=dict(scales=(0.5, 1.0, 1.5, 2.0), flip=True, threshold=0.2),
)

train_dataloader = dict(
    batch_size=8,
    num_workers=4,
    dataset=dict(
        type="TaggedImageDataset",
        inputs=dict(saliency="saliency"),
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadSaliency"),
            dict(type="RandomLongSide", between=(256, 512)),
            dict(type="RandomFlip", prob=0.5),
            _base_.colour_jitter,
            dict(type="RandomCanvasCrop", size=448),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="GlobalBatchTrainLoop", max_iters=20000)

test_output = dict(stage="seeds", write="cams")
