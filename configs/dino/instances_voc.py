# A patch classifier that learns from the tags. Testing it writes seeds, mixed with the prototypes'.
_base_ = "prototypes_voc.py"

train_output = "instances"
weights_from = {"model.prototype_weights": "prototypes"}

model = dict(
    _delete_=True,
    type="BlendedSeeds",
    backbone=dict(type="StoredFeatures", of=_base_.backbone, all_levels=True),
    head=dict(type="InstanceHead", num_classes=21, context=0.5, length=8),
    prototypes=_base_.model,
    prototype_weights=None,
    full_leak=0.35,
    temperature=0.1,
    instance_power=0.5,
    test_cfg=dict(threshold=0.52),
)

stored = dict(pipeline=[dict(type="LoadFeatures", all_levels=True), dict(type="PackTaggedInputs")])
train_dataloader = dict(dataset=stored)
test_dataloader = dict(dataset=stored)
train_cfg = dict(
    _delete_=True,
    type="GlobalBatchTrainLoop",
    epochs=2,
    min_iters=300,
    max_iters=None,
    read_ahead=True,
)
optim_wrapper = dict(
    optimizer=dict(type="AdamW", lr=0.03, weight_decay=1),
    paramwise_cfg=dict(bias_decay_mult=0),
)
param_scheduler = [dict(type="PolyLR", power=1, by_epoch=False)]
default_hooks = dict(checkpoint=dict(_delete_=True, type="ResumePointHook", interval=1000))
