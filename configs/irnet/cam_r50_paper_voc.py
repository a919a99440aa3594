# IRNet's classifier. Testing it writes the classical CAMs as seeds.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

method = "irnet"
train_output = "classifier"

model = dict(
    type="CamClassifier",
    precision="auto",
    data_preprocessor=dict(type="mmengine.ImgDataPreprocessor", **_base_.imagenet_normalisation),
    backbone=dict(
        type="FrozenNormResNet",
        depth=50,
        weights="hf://timm/resnet50.tv_in1k",
        strides=(1, 2, 2, 1),
        frozen_stages=2,
        train_norm=True,
    ),
    head=dict(type="LinearCamHead", num_classes=21),
    test_cfg=dict(scales=(1.0, 0.5, 1.5, 2.0), flip=True, threshold=0.15),
)

train_dataloader = dict(
    batch_size=16,
    num_workers=4,
    dataset=dict(
        type="TaggedImageDataset",
        pipeline=[
            dict(type="LoadPhoto", max_side=640),
            dict(type="RandomLongSide", between=(320, 640)),
            dict(type="RandomFlip", prob=0.5),
            dict(type="RandomCanvasCrop", size=512),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="GlobalBatchTrainLoop", epochs=5, max_iters=None)
optim_wrapper = dict(
    type="OptimWrapper",
    # The authors' code passes the weight decay as the momentum, and the rates suit that.
    optimizer=dict(type="SGD", lr=0.1, momentum=1e-4, weight_decay=1e-4),
    paramwise_cfg=dict(custom_keys=dict(head=dict(lr_mult=10))),
)
param_scheduler = [dict(type="PolyLR", power=0.9, by_epoch=False)]

test_output = dict(stage="seeds", write="cams")
