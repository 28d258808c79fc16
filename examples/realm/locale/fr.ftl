# A message is named after its event, and an attribute after its option. A variable is a field or a parameter.
blight = La rouille frappe { $provinceId }
    .relief = Envoyer des secours
    .ignore = Ne rien faire
bread_riot = Émeutes de la faim à { $provinceId }
