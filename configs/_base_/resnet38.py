# How SEAM, AffinityNet and EPS all train Wide ResNet-38.
model = dict(
    precision="auto",
    backbone=dict(type="WideResNet38", weights="ilsvrc-cls_rna-a1_cls1000_ep-0001.params"),
)

colour_jitter = dict(
    type="mmpretrain.ColorJitter",
    brightness=0.3,
    contrast=0.3,
    saturation=0.3,
    hue=0.1,
    backend="cv2",
)

optim_wrapper = dict(
    type="OptimWrapper",
    # The authors' code passes the weight decay as the momentum, and the rates suit that.
    optimizer=dict(type="SGD", lr=0.01, momentum=5e-4, weight_decay=5e-4),
    paramwise_cfg=dict(custom_keys=dict(head=dict(lr_mult=10))),
)
param_scheduler = [dict(type="PolyLR", power=0.9, by_epoch=False)]
