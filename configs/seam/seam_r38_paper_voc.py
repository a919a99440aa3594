# SEAM's classifier. Testing it writes its refined maps as seeds.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py", "../_base_/resnet38.py"]

method = "seam"
run_dir = "work_dirs/seam_paper"
train_output = "classifier"

model = dict(
    type="SeamClassifier",
    data_preprocessor=dict(type="mmengine.ImgDataPreprocessor", **_base_.imagenet_normalisation),
    head=dict(type="SeamHead", num_classes=21, dropout=0.5),
    train_cfg=dict(second_scale=0.3),
    test_cfg=dict(scales=(0.5, 1.0, 1.5, 2.0), flip=True, from_minimum=True, threshold=0.26),
)

train_dataloader = dict(
    batch_size=8,
    num_workers=4,
    dataset=dict(
        type="TaggedImageDataset",
        pipeline=[
            dict(type="LoadPhoto", max_side=768),
            dict(type="RandomLongSide", between=(448, 768)),
            dict(type="RandomFlip", prob=0.5),
            _base_.colour_jitter,
            dict(type="RandomCanvasCrop", size=448),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="GlobalBatchTrainLoop", epochs=8, max_iters=None)

test_output = dict(stage="seeds", write="cams")
