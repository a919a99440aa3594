# IPM on IRNet's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = ["../irnet/cam_r50_paper_voc.py", "../_base_/ipm_paper.py"]

train_output = "ipm"

model = _base_.ipm

train_cfg = dict(epochs=4)
optim_wrapper = dict(
    _delete_=True,
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.01, momentum=0.9, weight_decay=1e-4),
)
