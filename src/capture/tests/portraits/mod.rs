pub mod real_data;
