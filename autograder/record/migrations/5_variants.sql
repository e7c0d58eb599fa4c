CREATE TABLE clusterlab_variant_choice ({fact}, {attempt}, work TEXT NOT NULL, variant INTEGER);
