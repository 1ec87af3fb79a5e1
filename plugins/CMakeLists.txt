faro_add_folders(*/*)
