_base_ = "../irnet/cam_r50_short_voc.py"

work_dir = "{run_dir}/ipm"

model = dict(
    type="IpmClassifier",
    classifier_weights="{run_dir}/classifier/weights.pth",
    neck=dict(type="IpmNeck", branches=2, channels=256, attention_channels=32),
    branch_head=dict(
        type="ThreeBranchCamHead",
        num_classes=21,
        loss_info=dict(type="IpmInformationLoss", loss_weight=0.01),
        # At the paper's 0.1 the branches do not learn the tags in so few steps.
        loss_div=dict(type="IpmDiversityLoss", loss_weight=0.01, squared=True),
    ),
    test_cfg=dict(gamma=0.8),
)

optim_wrapper = dict(
    _delete_=True, type="OptimWrapper", optimizer=dict(type="AdamW", lr=1e-3, weight_decay=0.01)
)
