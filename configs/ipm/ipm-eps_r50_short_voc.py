# IPM on EPS's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = ["../eps/eps_r50_short_voc.py", "../_base_/ipm_short.py"]

work_dir = "{run_dir}/ipm"

model = _base_.ipm

saliency_dir = None
pipeline = [
    step for step in _base_.train_dataloader.dataset.pipeline if step.type != "LoadSaliency"
]
train_dataloader = dict(dataset=dict(pipeline=pipeline))
train_cfg = _base_.ipm_length
optim_wrapper = dict(_base_.ipm_optimiser, _delete_=True)
