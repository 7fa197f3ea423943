<?xml version="1.0"?>
<!-- Offers for a system that is expected to survive the loss of power, on one node or on all. -->
<configuration>
  <action type="PowerLoss" target="role:leader"/>
  <action type="PowerLoss" target="role:follower"/>
  <action type="PowerLoss" target="all"/>
  <action type="KillProcess" target="all"/>
</configuration>
