# IPM on SEAM's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = ["../seam/seam_r50_short_voc.py", "../_base_/ipm_short.py"]

train_output = "ipm"

model = _base_.ipm

train_cfg = _base_.ipm_length
optim_wrapper = dict(_base_.ipm_optimiser, _delete_=True)
