#pragma once
#define PUBLISH(flag) __atomic_store_n(&(flag), 1, __ATOMIC_RELEASE)
#define IS_PUBLISHED(flag) __atomic_load_n(&(flag), __ATOMIC_ACQUIRE)
