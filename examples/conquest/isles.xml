<?xml version="1.0" encoding="UTF-8"?>
<!-- A small map that uses every kind of transform, and the rest of the format too. -->
<map>
  <title>The Ember Isles</title>

  <!-- One army for every two of a player's first eight territories, then one for every four. -->
  <minreinforcement>3</minreinforcement>
  <reinforcements>
    <reinforcement><lower>1</lower><upper>8</upper><divisor>2</divisor></reinforcement>
    <reinforcement><lower>9</lower><upper>17</upper><divisor>4</divisor></reinforcement>
  </reinforcements>

  <!-- Each player starts in one port, and is out once it has none. -->
  <positions max="1">
    <position><territory start="6">Northport</territory></position>
    <position><territory start="6">Westport</territory></position>
    <position><territory start="6">Eastport</territory></position>
    <position><territory start="6">Southport</territory></position>
  </positions>
  <requirement>
    <name>A port</name>
    <components>
      <territory>Northport</territory><territory>Westport</territory>
      <territory>Eastport</territory><territory>Southport</territory>
    </components>
  </requirement>

  <!-- The Crown and two of the other three win the game. -->
  <objective>
    <name>The Regalia</name>
    <components>
      <territory type="mandatory">Crown</territory>
      <territory>Lighthouse</territory><territory>Oracle</territory><territory>Mines</territory>
    </components>
    <required>3</required>
  </objective>

  <transforms>
    <!-- In each round, all neutral armies drift by -1, 0 or 1, each as likely. -->
    <transform><type>R</type><applyto>N</applyto><inc>+</inc><lower>-1.5</lower><upper>1.5</upper></transform>
    <!-- After round 12, famine takes a tenth of every player's armies while nobody farms the Orchard. -->
    <transform>
      <type>RG12</type><applyto>P</applyto><inc>-</inc><amount>10</amount><perc>1</perc>
      <conditions><condition><id>Orchard</id><ownership>N</ownership></condition></conditions>
    </transform>
  </transforms>

  <continent>
    <name>Frostholm</name><bonus>2</bonus>
    <components><territory>Northport</territory><territory>Glacier</territory><territory>Lighthouse</territory></components>
  </continent>
  <continent>
    <name>Greenreach</name><bonus>3</bonus>
    <components>
      <territory>Westport</territory><territory>Orchard</territory>
      <territory>Barracks</territory><territory>Marsh</territory>
    </components>
  </continent>
  <continent>
    <name>Cinder</name><bonus>3</bonus>
    <components>
      <territory>Eastport</territory><territory>Volcano</territory>
      <territory>Mines</territory><territory>Battery</territory>
    </components>
  </continent>
  <continent>
    <name>Sunspit</name>
    <bonuses><bonus required="3">1</bonus><bonus required="4">2</bonus></bonuses>
    <components>
      <territory>Southport</territory><territory>Dunes</territory>
      <territory>Oracle</territory><territory>Market</territory>
    </components>
  </continent>
  <!-- It pays in place of its two parts. -->
  <continent>
    <name>Western League</name><bonus>7</bonus>
    <components><continent>Frostholm</continent><continent>Greenreach</continent></components>
    <overrides><override>Frostholm</override><override>Greenreach</override></overrides>
  </continent>

  <territory>
    <name>Northport</name>
    <borders><border>Glacier</border><border>Lighthouse</border></borders>
    <coordinates><largex>400</largex><largey>30</largey></coordinates>
  </territory>
  <territory>
    <name>Glacier</name>
    <borders><border>Northport</border><border>Lighthouse</border><border>Barracks</border></borders>
    <coordinates><largex>310</largex><largey>100</largey></coordinates>
    <!-- The cold takes one of the owner's armies in each of its turns. -->
    <transform><type>T</type><applyto>S</applyto><inc>-</inc><amount>1</amount></transform>
  </territory>
  <territory>
    <name>Lighthouse</name>
    <borders>
      <border>Northport</border><border>Glacier</border><border>Battery</border><border>Crown</border>
    </borders>
    <coordinates><largex>470</largex><largey>110</largey></coordinates>
    <!-- Before round 4, its garrison is set to 5 in each round, whoever holds it. -->
    <transform><type>RL4</type><applyto>A</applyto><amount>5</amount></transform>
  </territory>

  <territory>
    <name>Westport</name>
    <borders><border>Orchard</border><border>Barracks</border><border>Marsh</border></borders>
    <coordinates><largex>50</largex><largey>260</largey></coordinates>
  </territory>
  <territory>
    <name>Barracks</name>
    <borders><border>Westport</border><border>Orchard</border><border>Glacier</border></borders>
    <coordinates><largex>150</largex><largey>180</largey></coordinates>
    <!-- Its owner recruits 2 a turn, if it has the Orchard to feed them and fewer than 10 are here. -->
    <transform>
      <type>T</type><applyto>S</applyto><inc>+</inc><amount>2</amount>
      <conditions>
        <condition><id>Orchard</id><ownership>S</ownership></condition>
        <condition><id>Barracks</id><maxvalue>9</maxvalue></condition>
      </conditions>
    </transform>
  </territory>
  <territory>
    <name>Orchard</name>
    <borders>
      <border>Westport</border><border>Barracks</border><border>Marsh</border>
      <border condition="Lighthouse">Crown</border>
    </borders>
    <coordinates><largex>200</largex><largey>270</largey></coordinates>
    <neutral>4</neutral><bonus>1</bonus>
  </territory>
  <territory>
    <name>Marsh</name>
    <borders><border>Westport</border><border>Orchard</border><border>Dunes</border></borders>
    <coordinates><largex>140</largex><largey>360</largey></coordinates>
    <!-- Fever takes up to a fifth of a player's armies in each turn of the others. -->
    <transform>
      <type>T</type><applyto>OP</applyto><inc>-</inc><lower>0</lower><upper>20</upper><perc>1</perc>
    </transform>
  </territory>

  <territory>
    <name>Eastport</name>
    <borders><border>Battery</border><border>Volcano</border><border>Mines</border></borders>
    <coordinates><largex>780</largex><largey>260</largey></coordinates>
  </territory>
  <territory>
    <name>Battery</name>
    <borders><border>Eastport</border><border>Volcano</border><border>Lighthouse</border></borders>
    <bombardments><bombardment>Crown</bombardment></bombardments>
    <coordinates><largex>660</largex><largey>160</largey></coordinates>
  </territory>
  <territory>
    <name>Volcano</name>
    <borders>
      <border>Eastport</border><border>Battery</border><border>Mines</border>
      <border>Whirlpool</border> <!-- allow(one-way) -->
    </borders>
    <coordinates><largex>640</largex><largey>270</largey></coordinates>
    <!-- In round 6 it erupts, and anything from none to all of its armies are left. -->
    <transform><type>R6</type><lower>0</lower><upper>100</upper><perc>1</perc></transform>
  </territory>
  <territory>
    <name>Mines</name>
    <borders><border>Eastport</border><border>Volcano</border><border>Market</border></borders>
    <coordinates><largex>690</largex><largey>370</largey></coordinates>
    <!-- They grow by a quarter in each round in which the Volcano is quiet or the Market is open,
         but not both. The Volcano is named by its place among the territories. -->
    <transform>
      <type>R</type><applyto>P</applyto><inc>+</inc><amount>25</amount><perc>1</perc>
      <conditions>
        <formula>(COND_QUIET xor COND_OPEN) and not COND_FULL</formula>
        <condition><id>10</id><variable>QUIET</variable><maxvalue>2</maxvalue></condition>
        <condition><id>Market</id><variable>OPEN</variable><ownership>P</ownership><minvalue>3</minvalue></condition>
        <condition><id>Mines</id><variable>FULL</variable><minvalue>12</minvalue></condition>
      </conditions>
    </transform>
  </territory>

  <territory>
    <name>Southport</name>
    <borders><border>Dunes</border><border>Oracle</border><border>Market</border></borders>
    <coordinates><largex>410</largex><largey>540</largey></coordinates>
  </territory>
  <territory>
    <name>Dunes</name>
    <borders><border>Southport</border><border>Oracle</border><border>Marsh</border></borders>
    <coordinates><largex>280</largex><largey>470</largey></coordinates>
    <bonus>-1</bonus>
  </territory>
  <territory>
    <name>Oracle</name>
    <borders>
      <border>Southport</border><border>Dunes</border><border>Market</border>
      <border condition="Sunspit">Crown</border>
    </borders>
    <coordinates><largex>390</largex><largey>430</largey></coordinates>
    <!-- In each round, fate sets its armies to between 1 and 6. -->
    <transform><type>R</type><lower>0.5</lower><upper>6.5</upper></transform>
  </territory>
  <territory>
    <name>Market</name>
    <borders><border>Southport</border><border>Oracle</border><border>Mines</border></borders>
    <coordinates><largex>540</largex><largey>470</largey></coordinates>
  </territory>

  <!-- A short cut that swallows whoever stays in it. -->
  <territory>
    <name>Whirlpool</name>
    <borders><border>Crown</border></borders>
    <coordinates><largex>530</largex><largey>330</largey></coordinates>
    <neutral killer="yes">2</neutral>
  </territory>
  <territory>
    <name>Crown</name>
    <borders><border>Lighthouse</border><border>Whirlpool</border></borders>
    <coordinates><largex>410</largex><largey>270</largey></coordinates>
    <neutral>8</neutral>
    <!-- Unless it is its owner's turn, it gains a guard when the player who is to move has the Battery
         or the Oracle, up to 10. -->
    <transform>
      <type>T</type><applyto>O</applyto><inc>+</inc><amount>1</amount>
      <conditions>
        <formula>(COND_A || COND_B) &amp;&amp; COND_C</formula>
        <condition><id>Battery</id><variable>A</variable><ownership>S</ownership></condition>
        <condition><id>Oracle</id><variable>B</variable><ownership>S</ownership></condition>
        <condition><id>Crown</id><variable>C</variable><minvalue>1</minvalue><maxvalue>9</maxvalue></condition>
      </conditions>
    </transform>
  </territory>
</map>
