"""The window around the labs: its menus, its first page, presenting, and what its commands do."""
