# IRNet's edge network, trained on the confident labels. The walk's config tests it.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

train_output = "edges"

model = dict(
    type="EdgeNetwork",
    precision="auto",
    data_preprocessor=dict(type="mmengine.ImgDataPreprocessor", **_base_.imagenet_normalisation),
    backbone=dict(
        type="FrozenNormResNet",
        depth=50,
        weights="hf://timm/resnet50.tv_in1k",
        levels=(0, 1, 2, 3, 4),
        strides=(1, 2, 2, 1),
    ),
    edge_head=dict(type="IrnetEdgeHead"),
    displacement_head=dict(type="IrnetDisplacementHead"),
    radius=10,
)

train_dataloader = dict(
    batch_size=32,
    num_workers=4,
    dataset=dict(
        type="TaggedImageDataset",
        inputs=dict(masks="confident"),
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadPseudoMask"),
            dict(type="RandomRatio", between=(0.5, 1.5)),
            dict(type="RandomFlip", prob=0.5),
            dict(type="RandomCanvasCrop", size=512),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(type="GlobalBatchTrainLoop", epochs=3, max_iters=None)
optim_wrapper = dict(
    type="OptimWrapper",
    # The authors' code passes the weight decay as the momentum, and the rates suit that.
    optimizer=dict(type="SGD", lr=0.1, momentum=1e-4, weight_decay=1e-4),
    paramwise_cfg=dict(custom_keys=dict(displacement_head=dict(lr_mult=10))),
)
param_scheduler = [dict(type="PolyLR", power=0.9, by_epoch=False)]
