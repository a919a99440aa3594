# IPM on IRNet's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = "../irnet/cam_r50_paper_voc.py"

work_dir = "{run_dir}/ipm"

model = dict(
    type="IpmClassifier",
    classifier_weights="{run_dir}/classifier/weights.pth",
    neck=dict(type="IpmNeck", branches=2, channels=256, attention_channels=64),
    branch_head=dict(
        type="ThreeBranchCamHead",
        num_classes=21,
        loss_info=dict(type="IpmInformationLoss", loss_weight=0.01),
        loss_div=dict(type="IpmDiversityLoss", loss_weight=0.1, squared=True),
    ),
    test_cfg=dict(gamma=0.8),
)

train_cfg = dict(epochs=4)
optim_wrapper = dict(
    _delete_=True,
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.01, momentum=0.9, weight_decay=1e-4),
)
