"""Start-up, OpenGL, memory, the event loop, and our uses of pyqtgraph's and ziamath's private parts."""
