<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title xml:lang="de">Erfundener Stein</title><title xml:lang="en">Made-up stone</title></titleStmt>
      <publicationStmt><idno type="filename">S1</idno></publicationStmt>
      <sourceDesc><msDesc>
        <physDesc><objectDesc><supportDesc><support>
          <material>Marble</material> <objectType>Stele</objectType>
        </support></supportDesc></objectDesc></physDesc>
        <history><origin>
          <origPlace>Nowhere <geo>0, 0</geo></origPlace>
          <origDate notBefore="0101" notAfter="0200">2nd century</origDate>
        </origin></history>
      </msDesc></sourceDesc>
    </fileDesc>
  </teiHeader>
  <text><body>
    <div type="edition" subtype="primary" xml:lang="la">
      <head>Text</head>
      <div type="textpart" subtype="face" n="a"><ab>
        <lb n="1"/><expan><abbr>D</abbr><ex>is</ex></expan> <g type="interpunct"/> <expan><abbr>M</abbr><ex>anibus</ex></expan>
        <lb n="2"/>I<unclear>u</unclear>li
        <lb n="3" break="no"/>a <choice><corr>vixit</corr><sic>bixit</sic></choice><note>so</note>
        <lb n="4"/>an<supplied reason="lost">no</supplied>s <num value="20">XX</num>.
      </ab></div>
      <div type="textpart" subtype="face" n="b"><ab>
        <lb n="1"/><g ref="#leaf"/> <app type="alternative"><lem>ave</lem><rdg>have</rdg></app>
        <lb n="2"/><gap reason="lost" extent="unknown" unit="line"/>
      </ab></div>
      <div type="textpart" n="c" xml:lang="grc"><ab><lb n="1"/><w>χαῖρε</w><w>φίλη</w></ab></div>
    </div>
    <div type="edition" subtype="transliteration"><ab>khaire phile</ab></div>
    <div type="translation"><p>To the spirits of the dead</p></div>
  </body></text>
</TEI>
