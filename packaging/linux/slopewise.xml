<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-slopewise">
    <comment>Slopewise scene or lesson</comment>
    <icon name="slopewise"/>
    <glob pattern="*.slopewise"/>
  </mime-type>
</mime-info>
