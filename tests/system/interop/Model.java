import com.esotericsoftware.kryo.Kryo;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import org.apache.spark.serializer.KryoRegistrator;

/** The JVM's side of the records in interop_test.cpp. */
public final class Model {
  private Model() {}

  enum Status { on_time, late, cancelled }

  static final class Flight implements Serializable {
    private static final long serialVersionUID = 1;
    String origin;
    Integer delay;
    Status status;
  }

  static class Booking implements Serializable {
    private static final long serialVersionUID = -2;
    long id;
    boolean paid;
  }

  static class Trip extends Booking {
    private static final long serialVersionUID = 3;
    String traveller;
    double price;
    int[] seats;
    Flight back;
    ArrayList<Flight> legs;
    HashMap<String, Long> miles;
  }

  public static final class Registrator implements KryoRegistrator {
    @Override
    public void registerClasses(Kryo kryo) {
      kryo.register(Trip.class);
      kryo.register(Status.class, 500);
      kryo.register(Flight.class);
      kryo.register(ArrayList.class);
      kryo.register(HashMap.class);
    }
  }
}
