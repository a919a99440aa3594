# IPM on the prototypes and the stored features. Testing it writes the seeds.
_base_ = "../dino/prototypes_voc.py"

train_output = "ipm"
weights_from = {"model.classifier_weights": "prototypes"}

model = dict(
    type="IpmClassifier",
    classifier_weights=None,
    neck=dict(type="IpmNeck", branches=2, channels=256, attention_channels=32),
    branch_head=dict(
        type="ThreeBranchCamHead",
        num_classes=21,
        loss_info=dict(type="IpmInformationLoss", loss_weight=0.01),
        loss_div=dict(type="IpmDiversityLoss", loss_weight=0.01, squared=True),
    ),
    test_cfg=dict(gamma=0.2),
)

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[
            dict(type="LoadFeatures"),
            dict(type="RandomPatchWindow", size=18),
            dict(type="PackTaggedInputs"),
        ]
    ),
)
train_cfg = dict(
    _delete_=True, type="GlobalBatchTrainLoop", epochs=2, min_iters=100, max_iters=None
)
optim_wrapper = dict(optimizer=dict(type="AdamW", lr=3e-3, weight_decay=0.01))
param_scheduler = [dict(type="PolyLR", power=0.9, by_epoch=False)]
default_hooks = dict(checkpoint=dict(_delete_=True, type="ResumePointHook", interval=200))
