# AffinityNet's head on a frozen backbone, with the crops and rates of IRNet's short schedule.
_base_ = "../irnet/edge_r50_short_voc.py"

run_dir = "work_dirs/seam_short"
train_output = "affinity"

model = dict(
    _delete_=True,
    type="AffinityNetwork",
    precision="auto",
    data_preprocessor=_base_.model.data_preprocessor,
    backbone=dict(_base_.model.backbone, levels=(2, 3, 4), frozen_stages=4),
    head=dict(type="AffinityHead"),
    radius=5,
)

optim_wrapper = dict(optimizer=dict(lr=1e-3))
