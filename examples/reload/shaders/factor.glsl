const float factor = 2.0;
