custom_imports = dict(imports=["ipm_wsss.register"])
default_scope = "mmseg"
runner_type = "StageRunner"

# A stage's folder is `run_dir`/STAGE, unless a setting STAGE_dir gives another. A config declares
# what it reads and writes by the stages' names:
#   train_output          the stage that its training is, whose folder gets the weights
#   test_output           the `stage` that its test is, and what to `write` for each image
#   weights_from          for each setting that is left None, the stage whose weights it takes
#   a data set's inputs   for each name that its transforms read, the stage that wrote those files
run_dir = "work_dirs/paper"

randomness = dict(seed=0)
env_cfg = dict(mp_cfg=dict(mp_start_method="fork", opencv_num_threads=0))
vis_backend = None  # one more of MMEngine's, such as "TensorboardVisBackend"
log_processor = dict(by_epoch=False)
default_hooks = dict(
    logger=dict(type="LoggerHook", interval=20, log_metric_by_epoch=False),
    divergence=dict(type="DivergenceHook"),
    checkpoint=dict(type="ResumePointHook", interval=200),
    weights=dict(type="FinalWeightsHook"),
)
