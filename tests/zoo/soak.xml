<?xml version="1.0"?>
<!-- Passes, for as many rounds as it is given: the healthy store under one fault after another. -->
<configuration>
  <include file="store.xml"/>
  <include file="offers.xml"/>
</configuration>
