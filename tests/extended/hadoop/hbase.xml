<?xml version="1.0"?>
<!-- Every table operation, two crashes, and at last a RegionServer that does not start at boot. -->
<configuration>
  <include file="../../../conf/examples/hbase/cluster.xml"/>

  <property name="var.regionserver.boot" value="false"/>
  <property name="recovery.timeout" value="75s"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="4"/>

  <task>
    <!-- These two come first: the REST gateway can lose a region that is split within two minutes of a move. -->
    <action type="SplitRegion"/>
    <action type="MergeRegions" after="1.end"/>
    <action type="MoveRegion" after="2.end"/>
    <action type="UnbalanceRegions" after="3.end"/>
    <action type="BalanceRegions" after="4.end"/>
    <action type="FlushTable" after="5.end"/>
    <action type="CompactTable" after="6.end"/>
    <action type="SnapshotTable" after="7.end"/>
    <action type="AddColumnFamily" after="8.end"/>
    <action type="ChangeEncoding" after="9.end"/>
    <action type="ChangeCompression" after="10.end"/>
    <action type="ChangeBloomFilter" after="11.end"/>
    <action type="ChangeVersions" after="12.end"/>
  </task>
  <action type="KillProcess" service="regionserver" target="role:meta" duration="1s"/>
  <!-- Longer than its ZooKeeper session: a master that returns sooner races the backup for the role. -->
  <action type="KillProcess" target="role:leader" duration="12s"/>
  <action type="Reboot" service="regionserver" target="rs2"/>
</configuration>
