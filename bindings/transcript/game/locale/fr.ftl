fair = Une foire
    .hold = La tenir
motto = Vive la vallée
