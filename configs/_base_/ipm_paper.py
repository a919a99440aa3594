# IPM's branches as the paper gives them, for any trained classifier.
weights_from = {"model.classifier_weights": "classifier"}
ipm = dict(
    type="IpmClassifier",
    classifier_weights=None,
    neck=dict(
        type="IpmNeck",
        branches=2,
        channels=256,
        attention_channels=64,
        noise=True,
        input_gain=None,
        fuse_at=None,
        passed_on=False,
    ),
    branch_head=dict(
        type="ThreeBranchCamHead",
        num_classes=21,
        initial_logit=-2,
        confident=None,
        loss_info=dict(type="IpmInformationLoss", loss_weight=0.01),
        loss_div=dict(type="IpmDiversityLoss", loss_weight=0.1, squared=True),
    ),
    test_cfg=dict(gamma=0.8),
)
