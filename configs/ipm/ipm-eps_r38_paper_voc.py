# IPM on EPS's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = ["../eps/eps_r38_paper_voc.py", "../_base_/ipm_paper.py"]

train_output = "ipm"

model = _base_.ipm

pipeline = [
    step for step in _base_.train_dataloader.dataset.pipeline if step.type != "LoadSaliency"
]
train_dataloader = dict(batch_size=4, dataset=dict(inputs=dict(_delete_=True), pipeline=pipeline))
train_cfg = dict(epochs=4, max_iters=None)
optim_wrapper = dict(
    _delete_=True,
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.02, momentum=0.9, weight_decay=5e-4),
)
