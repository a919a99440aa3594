# IPM on EPS's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = ["../eps/eps_r50_short_voc.py", "../_base_/ipm_short.py"]

train_output = "ipm"

model = _base_.ipm

pipeline = [
    step for step in _base_.train_dataloader.dataset.pipeline if step.type != "LoadSaliency"
]
train_dataloader = dict(dataset=dict(inputs=dict(_delete_=True), pipeline=pipeline))
train_cfg = _base_.ipm_length
optim_wrapper = dict(_base_.ipm_optimiser, _delete_=True)
