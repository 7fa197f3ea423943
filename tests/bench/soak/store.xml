<?xml version="1.0"?>
<!-- Fast rounds on the zoo's healthy store. -->
<configuration>
  <include file="../../zoo/soak.xml"/>
  <include file="watched.xml"/>
  <property name="external.tool" value="EtcdExternalDataValidator,MonitorExternalTool"/>
  <property name="action.duration" value="200ms"/>
  <property name="rounds" value="5000"/>
</configuration>
