Collections:
- Name: DeepLab-v2
  License: Apache License 2.0
  Metadata:
    Training Data:
    - voc-mini
  Paper:
    Title: 'DeepLab: Semantic Image Segmentation with Deep Convolutional Nets, Atrous Convolution, and Fully Connected CRFs'
  README: configs/deeplabv2/README.md
  Frameworks:
  - PyTorch
Models:
- Name: deeplabv2_r50_short_voc
  In Collection: DeepLab-v2
  Config: configs/deeplabv2/deeplabv2_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini val
    Metrics:
      mIoU: 53.7
  Framework: PyTorch
