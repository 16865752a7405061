// The part of mpicxx.h, inside namespace MPI, that lets the library call functions with C++ arguments.
#pragma GCC system_header

namespace detail {

template <class Class, class C>
struct Keyval {
  typename Class::Copy_attr_function* copy;
  typename Class::Delete_attr_function* erase;
  void* extraState;

  static int callCopy(C object, int keyval, void* state, void* in, void* out, int* flag) {
    const Keyval& self = *static_cast<Keyval*>(state);
    bool copied = false;
    const int code = self.copy ? self.copy(object, keyval, self.extraState, in, out, copied) : MPI_SUCCESS;
    *flag = copied;
    return code;
  }

  static int callErase(C handle, int keyval, void* value, void* state) {
    const Keyval& self = *static_cast<Keyval*>(state);
    Class object(handle);
    return self.erase ? self.erase(object, keyval, value, self.extraState) : MPI_SUCCESS;
  }

  // The copy is never freed, as attributes may outlive their key.
  template <class Create>
  MPISIM_INLINE int create(Create function) const {
    int keyval = MPI_KEYVAL_INVALID;
    check(function(callCopy, callErase, &keyval, new Keyval(*this)));
    return keyval;
  }
};

template <class Class, class C>
struct Errors {
  typedef void Function(C*, int*, ...);
  typedef int Create(Function*, MPI_Errhandler*);

  static void call(void (*function)(), int handle, int* code) {
    Class object((Predefined(handle)));
    reinterpret_cast<typename Class::Errhandler_function*>(function)(object, code);
  }

  static MPISIM_INLINE Errhandler create(Create* make, typename Class::Errhandler_function* function) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    check(make(reinterpret_cast<Function*>(function), &handler));
    if (handler != MPI_ERRHANDLER_NULL) mpisim_adapt_errhandler(handler, call);
    return handler;
  }

  static MPISIM_INLINE void set(Create* make, int (*attach)(C, MPI_Errhandler), C object,
                                MPI_Errhandler handler) {
    if (handler != ERRORS_THROW_EXCEPTIONS) return check(attach(object, handler));
    make(noteError<C>, &handler);
    const int code = attach(object, handler);
    MPI_Errhandler_free(&handler);
    check(code);
  }
};

struct GeneralizedRequest {
  Grequest::Query_function* query;
  Grequest::Free_function* release;
  Grequest::Cancel_function* cancel;
  void* extraState;

  static int callQuery(void* state, MPI_Status* status) {
    const GeneralizedRequest& self = *static_cast<GeneralizedRequest*>(state);
    return self.query(self.extraState, *reinterpret_cast<Status*>(status));
  }

  static int callRelease(void* state) {
    const GeneralizedRequest self = *static_cast<GeneralizedRequest*>(state);
    delete static_cast<GeneralizedRequest*>(state);
    return self.release(self.extraState);
  }

  static int callCancel(void* state, int complete) {
    const GeneralizedRequest& self = *static_cast<GeneralizedRequest*>(state);
    return self.cancel(self.extraState, complete != 0);
  }
};

inline void callOperation(void (*function)(), void* in, void* inout, int length, MPI_Datatype type) {
  reinterpret_cast<User_function*>(function)(in, inout, length, type);
}

}  // namespace detail

#define MPISIM_DEFINE_KEYVAL(Class, C, function)                                                \
  MPISIM_INLINE int Class::Create_keyval(Copy_attr_function* copy, Delete_attr_function* erase, \
                                         void* state) {                                         \
    const detail::Keyval<Class, C> keyval = {copy, erase, state};                               \
    return keyval.create(function);                                                             \
  }
MPISIM_DEFINE_KEYVAL(Comm, MPI_Comm, MPI_Comm_create_keyval)
MPISIM_DEFINE_KEYVAL(Datatype, MPI_Datatype, MPI_Type_create_keyval)
MPISIM_DEFINE_KEYVAL(Win, MPI_Win, MPI_Win_create_keyval)
#undef MPISIM_DEFINE_KEYVAL

#define MPISIM_DEFINE_ERRORS(Class)                                                                        \
  MPISIM_INLINE Errhandler Class::Create_errhandler(Errhandler_function* function) {                       \
    return detail::Errors<Class, MPI_##Class>::create(MPI_##Class##_create_errhandler, function);          \
  }                                                                                                        \
  MPISIM_INLINE void Class::Set_errhandler(const Errhandler& errhandler) const {                           \
    detail::Errors<Class, MPI_##Class>::set(MPI_##Class##_create_errhandler, MPI_##Class##_set_errhandler, \
                                            *this, errhandler);                                            \
  }
MPISIM_DEFINE_ERRORS(Comm)
MPISIM_DEFINE_ERRORS(Win)
MPISIM_DEFINE_ERRORS(File)
#undef MPISIM_DEFINE_ERRORS

MPISIM_INLINE void Op::Init(User_function* function, bool commute) {
  MPI_Op op = MPI_OP_NULL;
  detail::check(MPI_Op_create(reinterpret_cast<MPI_User_function*>(function), commute, &op));
  if (op != MPI_OP_NULL) mpisim_adapt_op(op, detail::callOperation);
  *this = op;
}

MPISIM_INLINE Grequest Grequest::Start(Query_function* query, Free_function* release, Cancel_function* cancel,
                                       void* extra_state) {
  typedef detail::GeneralizedRequest State;
  const State state = {query, release, cancel, extra_state};
  MPI_Request request = MPI_REQUEST_NULL;
  detail::check(MPI_Grequest_start(State::callQuery, State::callRelease, State::callCancel, new State(state),
                                   &request));
  return request;
}
