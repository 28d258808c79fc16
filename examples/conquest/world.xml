<?xml version="1.0" encoding="UTF-8"?>
<!-- A world of 42 cities. Two of Sao Paulo's borders have conditions. -->
<map>
  <title>World Cities</title>

  <continent>
    <name>North America</name><bonus>5</bonus>
    <components>
      <territory>Anchorage</territory>
      <territory>Yellowknife</territory>
      <territory>Nuuk</territory>
      <territory>Vancouver</territory>
      <territory>Montreal</territory>
      <territory>Los Angeles</territory>
      <territory>New York</territory>
      <territory>Mexico City</territory>
    </components>
  </continent>
  <continent>
    <name>South America</name><bonus>3</bonus>
    <components>
      <territory>Bogota</territory>
      <territory>Lima</territory>
      <territory>Manaus</territory>
      <territory>Sao Paulo</territory>
      <territory>Buenos Aires</territory>
    </components>
  </continent>
  <continent>
    <name>Europe</name><bonus>5</bonus>
    <components>
      <territory>Reykjavik</territory>
      <territory>Stockholm</territory>
      <territory>London</territory>
      <territory>Madrid</territory>
      <territory>Berlin</territory>
      <territory>Rome</territory>
      <territory>Kyiv</territory>
    </components>
  </continent>
  <continent>
    <name>Africa</name><bonus>4</bonus>
    <components>
      <territory>Algiers</territory>
      <territory>Dakar</territory>
      <territory>Cairo</territory>
      <territory>Lagos</territory>
      <territory>Nairobi</territory>
      <territory>Cape Town</territory>
      <territory>Antananarivo</territory>
    </components>
  </continent>
  <continent>
    <name>Asia</name><bonus>7</bonus>
    <components>
      <territory>Baghdad</territory>
      <territory>Tashkent</territory>
      <territory>Novosibirsk</territory>
      <territory>Yakutsk</territory>
      <territory>Anadyr</territory>
      <territory>Ulaanbaatar</territory>
      <territory>Beijing</territory>
      <territory>Tokyo</territory>
      <territory>Delhi</territory>
      <territory>Bangkok</territory>
    </components>
  </continent>
  <continent>
    <name>Oceania</name><bonus>3</bonus>
    <components>
      <territory>Jakarta</territory>
      <territory>Port Moresby</territory>
      <territory>Perth</territory>
      <territory>Sydney</territory>
      <territory>Auckland</territory>
    </components>
  </continent>

  <!-- North America -->
  <territory>
    <name>Anchorage</name>
    <borders><border>Yellowknife</border><border>Vancouver</border><border>Anadyr</border></borders>
    <coordinates><smallx>38</smallx><smally>60</smally><largex>60</largex><largey>95</largey></coordinates>
  </territory>
  <territory>
    <name>Yellowknife</name>
    <borders>
      <border>Anchorage</border>
      <border>Vancouver</border>
      <border>Nuuk</border>
      <border>Montreal</border>
    </borders>
    <coordinates><smallx>94</smallx><smally>50</smally><largex>150</largex><largey>80</largey></coordinates>
  </territory>
  <territory>
    <name>Nuuk</name>
    <borders><border>Yellowknife</border><border>Montreal</border><border>Reykjavik</border></borders>
    <coordinates><smallx>192</smallx><smally>38</smally><largex>305</largex><largey>60</largey></coordinates>
  </territory>
  <territory>
    <name>Vancouver</name>
    <borders>
      <border>Anchorage</border>
      <border>Yellowknife</border>
      <border>Montreal</border>
      <border>Los Angeles</border>
    </borders>
    <coordinates><smallx>72</smallx><smally>101</smally><largex>115</largex><largey>160</largey></coordinates>
  </territory>
  <territory>
    <name>Montreal</name>
    <borders>
      <border>Yellowknife</border>
      <border>Nuuk</border>
      <border>Vancouver</border>
      <border>New York</border>
    </borders>
    <coordinates><smallx>151</smallx><smally>88</smally><largex>240</largex><largey>140</largey></coordinates>
  </territory>
  <territory>
    <name>Los Angeles</name>
    <borders><border>Vancouver</border><border>New York</border><border>Mexico City</border></borders>
    <coordinates><smallx>76</smallx><smally>148</smally><largex>120</largex><largey>235</largey></coordinates>
  </territory>
  <territory>
    <name>New York</name>
    <borders><border>Montreal</border><border>Los Angeles</border><border>Mexico City</border></borders>
    <coordinates><smallx>135</smallx><smally>132</smally><largex>215</largex><largey>210</largey></coordinates>
  </territory>
  <territory>
    <name>Mexico City</name>
    <borders><border>Los Angeles</border><border>New York</border><border>Bogota</border></borders>
    <coordinates><smallx>107</smallx><smally>183</smally><largex>170</largex><largey>290</largey></coordinates>
  </territory>

  <!-- South America -->
  <territory>
    <name>Bogota</name>
    <borders><border>Mexico City</border><border>Lima</border><border>Manaus</border></borders>
    <coordinates><smallx>148</smallx><smally>211</smally><largex>235</largex><largey>335</largey></coordinates>
  </territory>
  <territory>
    <name>Lima</name>
    <borders>
      <border>Bogota</border>
      <border>Manaus</border>
      <border>Sao Paulo</border>
      <border>Buenos Aires</border>
    </borders>
    <coordinates><smallx>139</smallx><smally>258</smally><largex>220</largex><largey>410</largey></coordinates>
  </territory>
  <territory>
    <name>Manaus</name>
    <borders><border>Bogota</border><border>Lima</border><border>Sao Paulo</border></borders>
    <coordinates><smallx>192</smallx><smally>230</smally><largex>305</largex><largey>365</largey></coordinates>
  </territory>
  <territory>
    <name>Sao Paulo</name>
    <borders>
      <border>Lima</border>
      <border>Manaus</border>
      <border condition="New York">Buenos Aires</border>
      <border condition="Oceania">Dakar</border>
    </borders>
    <coordinates><smallx>208</smallx><smally>274</smally><largex>330</largex><largey>435</largey></coordinates>
  </territory>
  <territory>
    <name>Buenos Aires</name>
    <borders><border>Lima</border><border>Sao Paulo</border></borders>
    <coordinates><smallx>165</smallx><smally>315</smally><largex>262</largex><largey>500</largey></coordinates>
  </territory>

  <!-- Europe -->
  <territory>
    <name>Reykjavik</name>
    <borders><border>Nuuk</border><border>London</border><border>Stockholm</border></borders>
    <coordinates><smallx>243</smallx><smally>54</smally><largex>385</largex><largey>85</largey></coordinates>
  </territory>
  <territory>
    <name>Stockholm</name>
    <borders><border>Reykjavik</border><border>Berlin</border><border>Kyiv</border></borders>
    <coordinates><smallx>309</smallx><smally>54</smally><largex>490</largex><largey>85</largey></coordinates>
  </territory>
  <territory>
    <name>London</name>
    <borders><border>Reykjavik</border><border>Berlin</border><border>Madrid</border></borders>
    <coordinates><smallx>265</smallx><smally>94</smally><largex>420</largex><largey>150</largey></coordinates>
  </territory>
  <territory>
    <name>Madrid</name>
    <borders><border>London</border><border>Rome</border><border>Algiers</border></borders>
    <coordinates><smallx>255</smallx><smally>139</smally><largex>405</largex><largey>220</largey></coordinates>
  </territory>
  <territory>
    <name>Berlin</name>
    <borders>
      <border>Stockholm</border>
      <border>London</border>
      <border>Rome</border>
      <border>Kyiv</border>
    </borders>
    <coordinates><smallx>312</smallx><smally>98</smally><largex>495</largex><largey>155</largey></coordinates>
  </territory>
  <territory>
    <name>Rome</name>
    <borders><border>Madrid</border><border>Berlin</border><border>Cairo</border></borders>
    <coordinates><smallx>306</smallx><smally>140</smally><largex>485</largex><largey>222</largey></coordinates>
  </territory>
  <territory>
    <name>Kyiv</name>
    <borders>
      <border>Stockholm</border>
      <border>Berlin</border>
      <border>Baghdad</border>
      <border>Tashkent</border>
      <border>Novosibirsk</border>
    </borders>
    <coordinates><smallx>359</smallx><smally>91</smally><largex>570</largex><largey>145</largey></coordinates>
  </territory>

  <!-- Africa -->
  <territory>
    <name>Algiers</name>
    <borders>
      <border>Madrid</border>
      <border>Dakar</border>
      <border>Cairo</border>
      <border>Lagos</border>
    </borders>
    <coordinates><smallx>284</smallx><smally>180</smally><largex>450</largex><largey>285</largey></coordinates>
  </territory>
  <territory>
    <name>Dakar</name>
    <borders><border>Sao Paulo</border><border>Algiers</border><border>Lagos</border></borders>
    <coordinates><smallx>268</smallx><smally>224</smally><largex>425</largex><largey>355</largey></coordinates>
  </territory>
  <territory>
    <name>Cairo</name>
    <borders>
      <border>Rome</border>
      <border>Algiers</border>
      <border>Nairobi</border>
      <border>Baghdad</border>
    </borders>
    <coordinates><smallx>340</smallx><smally>183</smally><largex>540</largex><largey>290</largey></coordinates>
  </territory>
  <territory>
    <name>Lagos</name>
    <borders>
      <border>Algiers</border>
      <border>Dakar</border>
      <border>Nairobi</border>
      <border>Cape Town</border>
    </borders>
    <coordinates><smallx>312</smallx><smally>230</smally><largex>495</largex><largey>365</largey></coordinates>
  </territory>
  <territory>
    <name>Nairobi</name>
    <borders>
      <border>Cairo</border>
      <border>Lagos</border>
      <border>Cape Town</border>
      <border>Antananarivo</border>
    </borders>
    <coordinates><smallx>362</smallx><smally>239</smally><largex>575</largex><largey>380</largey></coordinates>
  </territory>
  <territory>
    <name>Cape Town</name>
    <borders><border>Lagos</border><border>Nairobi</border><border>Antananarivo</border></borders>
    <coordinates><smallx>331</smallx><smally>299</smally><largex>525</largex><largey>475</largey></coordinates>
  </territory>
  <territory>
    <name>Antananarivo</name>
    <borders><border>Nairobi</border><border>Cape Town</border><border>Perth</border></borders>
    <coordinates><smallx>384</smallx><smally>290</smally><largex>610</largex><largey>460</largey></coordinates>
  </territory>

  <!-- Asia -->
  <territory>
    <name>Baghdad</name>
    <borders>
      <border>Kyiv</border>
      <border>Cairo</border>
      <border>Tashkent</border>
      <border>Delhi</border>
    </borders>
    <coordinates><smallx>384</smallx><smally>154</smally><largex>610</largex><largey>245</largey></coordinates>
  </territory>
  <territory>
    <name>Tashkent</name>
    <borders>
      <border>Kyiv</border>
      <border>Baghdad</border>
      <border>Novosibirsk</border>
      <border>Ulaanbaatar</border>
      <border>Delhi</border>
    </borders>
    <coordinates><smallx>416</smallx><smally>113</smally><largex>660</largex><largey>180</largey></coordinates>
  </territory>
  <territory>
    <name>Novosibirsk</name>
    <borders>
      <border>Kyiv</border>
      <border>Tashkent</border>
      <border>Yakutsk</border>
      <border>Ulaanbaatar</border>
    </borders>
    <coordinates><smallx>435</smallx><smally>63</smally><largex>690</largex><largey>100</largey></coordinates>
  </territory>
  <territory>
    <name>Yakutsk</name>
    <borders><border>Novosibirsk</border><border>Anadyr</border><border>Ulaanbaatar</border></borders>
    <coordinates><smallx>498</smallx><smally>50</smally><largex>790</largex><largey>80</largey></coordinates>
  </territory>
  <territory>
    <name>Anadyr</name>
    <borders><border>Anchorage</border><border>Yakutsk</border><border>Tokyo</border></borders>
    <coordinates><smallx>561</smallx><smally>57</smally><largex>890</largex><largey>90</largey></coordinates>
  </territory>
  <territory>
    <name>Ulaanbaatar</name>
    <borders>
      <border>Tashkent</border>
      <border>Novosibirsk</border>
      <border>Yakutsk</border>
      <border>Beijing</border>
    </borders>
    <coordinates><smallx>472</smallx><smally>101</smally><largex>750</largex><largey>160</largey></coordinates>
  </territory>
  <territory>
    <name>Beijing</name>
    <borders><border>Ulaanbaatar</border><border>Tokyo</border><border>Bangkok</border></borders>
    <coordinates><smallx>507</smallx><smally>135</smally><largex>805</largex><largey>215</largey></coordinates>
  </territory>
  <territory>
    <name>Tokyo</name>
    <borders><border>Anadyr</border><border>Beijing</border></borders>
    <coordinates><smallx>554</smallx><smally>117</smally><largex>880</largex><largey>185</largey></coordinates>
  </territory>
  <territory>
    <name>Delhi</name>
    <borders><border>Baghdad</border><border>Tashkent</border><border>Bangkok</border></borders>
    <coordinates><smallx>435</smallx><smally>173</smally><largex>690</largex><largey>275</largey></coordinates>
  </territory>
  <territory>
    <name>Bangkok</name>
    <borders><border>Beijing</border><border>Delhi</border><border>Jakarta</border></borders>
    <coordinates><smallx>482</smallx><smally>192</smally><largex>765</largex><largey>305</largey></coordinates>
  </territory>

  <!-- Oceania -->
  <territory>
    <name>Jakarta</name>
    <borders><border>Bangkok</border><border>Port Moresby</border><border>Perth</border></borders>
    <coordinates><smallx>482</smallx><smally>243</smally><largex>765</largex><largey>385</largey></coordinates>
  </territory>
  <territory>
    <name>Port Moresby</name>
    <borders><border>Jakarta</border><border>Sydney</border></borders>
    <coordinates><smallx>542</smallx><smally>236</smally><largex>860</largex><largey>375</largey></coordinates>
  </territory>
  <territory>
    <name>Perth</name>
    <borders><border>Antananarivo</border><border>Jakarta</border><border>Sydney</border></borders>
    <coordinates><smallx>491</smallx><smally>293</smally><largex>780</largex><largey>465</largey></coordinates>
  </territory>
  <territory>
    <name>Sydney</name>
    <borders><border>Port Moresby</border><border>Perth</border><border>Auckland</border></borders>
    <coordinates><smallx>542</smallx><smally>287</smally><largex>860</largex><largey>455</largey></coordinates>
  </territory>
  <territory>
    <name>Auckland</name>
    <borders><border>Sydney</border></borders>
    <coordinates><smallx>576</smallx><smally>318</smally><largex>915</largex><largey>505</largey></coordinates>
  </territory>
</map>
