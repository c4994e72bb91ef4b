"""The warehouse's SQL and its column descriptions; `condorlake.warehouse.catalog` reads them."""
