Collections:
- Name: IPM
  License: Apache License 2.0
  Metadata:
    Training Data:
    - voc-mini
  Paper:
    Title: Exploring Information Bottleneck for Weakly Supervised Semantic Segmentation
  README: configs/ipm/README.md
  Frameworks:
  - PyTorch
Models:
- Name: ipm-irnet_r50_short_voc
  In Collection: IPM
  Config: configs/ipm/ipm-irnet_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 46.2
  Framework: PyTorch
- Name: ipm-seam_r50_short_voc
  In Collection: IPM
  Config: configs/ipm/ipm-seam_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 46.7
  Framework: PyTorch
- Name: ipm-eps_r50_short_voc
  In Collection: IPM
  Config: configs/ipm/ipm-eps_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 62.2
  Framework: PyTorch
