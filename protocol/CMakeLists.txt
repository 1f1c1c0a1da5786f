add_layer(protocol with-json *.cpp)
