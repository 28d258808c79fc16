//! The library as a game uses it, through its public items alone.

mod calls;
mod columns;
mod constants;
mod damage;
mod data;
mod entities;
mod export;
mod folders;
mod functions;
mod hostile;
mod limits;
mod model;
mod saves;
mod support;
mod worlds;
