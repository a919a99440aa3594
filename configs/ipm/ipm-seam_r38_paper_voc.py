# IPM on SEAM's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = ["../seam/seam_r38_paper_voc.py", "../_base_/ipm_paper.py"]

train_output = "ipm"

model = _base_.ipm

train_dataloader = dict(batch_size=4)
train_cfg = dict(epochs=4)
optim_wrapper = dict(
    _delete_=True,
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.02, momentum=0.9, weight_decay=5e-4),
)
