# IPM on IRNet's trained classifier, with its data and scales. Testing it writes the seeds.
_base_ = ["../irnet/cam_r50_short_voc.py", "../_base_/ipm_short.py"]

train_output = "ipm"

model = _base_.ipm

train_cfg = _base_.ipm_length
optim_wrapper = dict(_base_.ipm_optimiser, _delete_=True)
